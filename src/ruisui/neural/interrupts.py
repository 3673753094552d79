from ruisui.interrupts import uninterrupted

__all__ = ["uninterrupted"]
