"""The course's spreadsheets: reading them, telling whom a row means, and filling in scores."""
