"""The states.py of an assignment that has none: a board is text, or lists of plain values."""


def read(value: object) -> object:
    if not isinstance(value, (list, tuple)) or type(value) not in (list, tuple):
        return value if type(value) is str else None
    cells = [each if each is None or type(each) in (int, bool, float) else read(each) for each in value]
    return None if cells.count(None) > sum(each is None for each in value) else tuple(cells)
