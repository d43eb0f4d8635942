import json

from django.db import migrations, models
from django.db.models import CASCADE, PROTECT

RENAMED = {
    "Student": "StoredStudent",
    "Assignment": "StoredAssignment",
    "Edition": "StoredSnapshot",
    "Mark": "StoredMark",
    "Result": "StoredResult",
}
STUDENT, ASSIGNMENT = "gradebook.storedstudent", "gradebook.storedassignment"


def _id() -> tuple[str, models.BigAutoField]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _tests(plan: str) -> set[tuple[str, str]]:
    return {(test["id"], test["digest"]) for test in json.loads(plan)}


def carry_over(apps, editor):  # type: ignore[no-untyped-def]
    """Keep the site's holds, and keep out of date the results that were out of date already."""
    attempts = apps.get_model("gradebook", "Attempt").objects.exclude(snapshot=None)
    entries = apps.get_model("gradebook", "Entry").objects
    apps.get_model("gradebook", "StoredSnapshot").objects.update(from_first_release=True)
    for assignment, student in apps.get_model("web", "Hold").objects.values_list("assignment", "student"):
        entries.update_or_create({"held": True}, assignment_id=assignment, student_id=student)
    for assignment in apps.get_model(ASSIGNMENT).objects.all():
        if last := attempts.filter(assignment=assignment).order_by("graded").last():
            assignment.snapshot = last.snapshot
            assignment.save()
            for snapshot in assignment.storedsnapshot_set.all():
                if _tests(last.snapshot.plan) - _tests(snapshot.plan):
                    snapshot.files = {}
                    snapshot.save()
    editor.connection.check_constraints()  # PostgreSQL alters no table that has checks still to run


class Migration(migrations.Migration):
    dependencies = (("gradebook", "0001_initial"), ("web", "0001_initial"))

    operations = (
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *(migrations.AlterModelTable(old, f"gradebook_{old.lower()}") for old in RENAMED),
                *(migrations.RenameModel(old, new) for old, new in RENAMED.items()),
            ]
        ),
        migrations.RenameField("attempt", "edition", "snapshot"),
        migrations.AddField("attempt", "reported_late", models.BooleanField(default=False)),
        migrations.AddField("attempt", "seed", models.BigIntegerField(null=True)),
        migrations.AddField("storedsnapshot", "files", models.JSONField(null=True)),
        migrations.AddField("storedsnapshot", "from_first_release", models.BooleanField(default=False)),
        migrations.AddField("storedmark", "is_adjustment", models.BooleanField(default=False)),
        migrations.AddField("storedassignment", "policy", models.JSONField(default=dict)),
        migrations.AddField(
            "storedassignment",
            "snapshot",
            models.ForeignKey("gradebook.storedsnapshot", PROTECT, null=True, related_name="+"),
        ),
        migrations.CreateModel(
            "StoredGroup",
            [
                _id(),
                ("name", models.TextField(default="")),
                ("chosen_by_students", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            "entry", "placed_in", models.ForeignKey("gradebook.storedgroup", PROTECT, null=True)
        ),
        migrations.AddField("entry", "chosen", models.ForeignKey("gradebook.attempt", PROTECT, null=True)),
        migrations.AddField("entry", "held", models.BooleanField(default=False)),
        migrations.CreateModel(
            "GroupInvitation",
            [
                _id(),
                ("assignment", models.ForeignKey(ASSIGNMENT, PROTECT)),
                ("sender", models.ForeignKey(STUDENT, CASCADE, related_name="+")),
                ("receiver", models.ForeignKey(STUDENT, CASCADE, related_name="+")),
            ],
        ),
        migrations.CreateModel(
            "Share",
            [
                _id(),
                ("attempt", models.ForeignKey("gradebook.attempt", CASCADE, db_index=False)),
                ("student", models.ForeignKey(STUDENT, PROTECT)),
            ],
            {"constraints": [models.UniqueConstraint(fields=("attempt", "student"), name="one_share")]},
        ),
        migrations.RunPython(carry_over),
    )
