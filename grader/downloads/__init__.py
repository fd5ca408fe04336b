"""From a course site's download to each student's files. One module knows each platform's naming."""
