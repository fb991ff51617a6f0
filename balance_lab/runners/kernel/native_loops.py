"""Tells LLVM that a model's inner loops are short.

By itself it unrolls some eight times over, and those that hold a guard not at all.
"""

# numba has no types to check against.
# mypy: allow-untyped-decorators, allow-subclassing-any

from functools import cached_property
from typing import Any

from llvmlite import ir
from numba.core import analysis, compiler, compiler_machinery, lowering, typed_passes

from balance_lab.runners.kernel.native_lists import CursorType

_INT = ir.IntType(32)
_ALIGNED = ["llvm.loop.align", _INT(64)]
_OVER_ITEMS = [["llvm.loop.unroll.count", _INT(2)], _ALIGNED]
_OTHERWISE = [["llvm.loop.unroll.runtime.disable"], _ALIGNED]


class _Lower(lowering.Lower):
    """numba's writer of LLVM code, which also puts hints on each jump back in an inner loop."""

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        if hints := self._hints_by_block.get(id(block)):
            self.builder.block.terminator.set_metadata("llvm.loop", hints)

    @cached_property
    def _hints_by_block(self) -> dict[int, Any]:
        graph = analysis.compute_cfg_from_blocks(self.blocks)
        loops = graph.loops()
        found: dict[int, Any] = {}
        for header, loop in loops.items():
            if loop.body & loops.keys() == {header}:
                hints = self._node(_OVER_ITEMS if self._is_over_items(header) else _OTHERWISE)
                ends = (label for label, _ in graph.predecessors(header) if label in loop.body)
                found |= {id(self.blocks[label]): hints for label in ends}
        return found

    def _is_over_items(self, header: int) -> bool:
        kinds = (self.typeof(one.value.name) for one in self.blocks[header].find_exprs("iternext"))
        # `enumerate` has a source.
        return any(isinstance(getattr(kind, "source_type", kind), CursorType) for kind in kinds)

    def _node(self, hints: list[list[Any]]) -> Any:
        inner = [self.module.add_metadata(hint) for hint in hints]
        node = ir.MDValue(self.module, [], name=str(len(self.module.metadata)))
        node.operands = (node, *inner)  # LLVM knows a loop's node by its naming itself
        return node


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    """The pass that runs that writer."""

    _name = "balance_lab_lowering"
    lowering_class = _Lower


class Compiler(compiler.CompilerBase):
    """numba's usual passes, with that one in place of its own."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, text)
            for step, text in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
