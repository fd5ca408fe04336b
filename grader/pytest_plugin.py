"""Shows each check as a pytest test."""
