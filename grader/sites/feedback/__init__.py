"""Getting feedback back to students, in the one upload that each course site takes."""
