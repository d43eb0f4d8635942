"""The site as a Django app."""

from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "grader.web"

    def ready(self) -> None:
        from grader.gradebook.merging import student_merged
        from grader.web.merged_students import move_rows

        student_merged.connect(move_rows)
