"""Machine arithmetic that plain Python lacks: 64-bit wrapping and float32."""

import ctypes

from balance_lab.jit import kernel, with_native, with_numpy


@with_native(lambda value: value)
def wrap64(value: int) -> int:
    """The signed 64-bit integer that a machine would hold after overflowing."""
    return (value + 2**63) % 2**64 - 2**63


@kernel
def shift_in_zeros(value: int, bits: int) -> int:
    """A right shift by 1 to 63 bits that treats the value as unsigned."""
    return (value >> bits) & (0x7FFFFFFFFFFFFFFF >> (bits - 1))


@with_numpy(lambda np: lambda value: np.float64(np.float32(value)))
def f32(value: float) -> float:
    """The nearest float32, as a double."""
    return ctypes.c_float(value).value
