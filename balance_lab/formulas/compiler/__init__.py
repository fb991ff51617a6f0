"""Compiles a formula to Python source that numba can compile in turn."""

from balance_lab.formulas.compiler.entry import CompiledFormula, compile_formula

__all__ = ["CompiledFormula", "compile_formula"]
