def removals(rows: list[int]) -> list[list[int]]:
    if not rows:
        return []
    first, *rest = rows
    return [[left, *rest] for left in range(first)] + [[first, *board] for board in removals(rest)]
