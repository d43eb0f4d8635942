"""Regrade requests, email, and what two processes must share."""
# ruff: noqa: RUF012

from datetime import timedelta

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def note_disclosures(apps, editor):  # type: ignore[no-untyped-def]
    """Those whose marks are published already have seen hidden results, and need no email about it."""
    now = django.utils.timezone.now()
    yesterday = (now - timedelta(days=1)).date().isoformat()  # in any zone, a later extension may still run
    disclosure, change = apps.get_model("web", "Disclosure"), apps.get_model("gradebook", "Change")
    for offering in apps.get_model("web", "Offering").objects.filter(published=True):
        own = {"assignment_id": offering.assignment_id}
        entries = apps.get_model("gradebook", "Entry").objects.filter(**own)
        left_out = entries.filter(models.Q(held=True) | models.Q(extension__gte=yesterday)).values("student")
        students = apps.get_model("gradebook", "StoredStudent").objects.exclude(id__in=left_out)
        published = change.objects.filter(**own, what="published").order_by("id").last()
        disclosure.objects.bulk_create(
            disclosure(**own, student=student, at=published.at if published else now)
            for student in students.filter(enrolled=True)
        )


class Migration(migrations.Migration):
    dependencies = [
        ("gradebook", "0002_course"),
        ("web", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="email",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="offering",
            name="request_days",
            field=models.IntegerField(default=7),
        ),
        migrations.CreateModel(
            name="Disclosure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reopened", models.BooleanField(default=False)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="gradebook.storedassignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="gradebook.storedstudent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WaitingEmail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.TextField()),
                ("text", models.TextField()),
                ("path", models.TextField()),
                ("not_before", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("tries", models.IntegerField(default=0)),
                ("trouble", models.TextField(default="")),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RegradeRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("reason", models.TextField()),
                ("asked", models.DateTimeField(default=django.utils.timezone.now)),
                ("reply", models.TextField(default="")),
                ("replied_by", models.TextField(default="")),
                ("replied", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="gradebook.storedassignment"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="gradebook.storedstudent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SavedExport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("marks", models.IntegerField()),
                ("notes", models.JSONField()),
                ("held", models.JSONField()),
                ("table", models.BinaryField()),
                ("feedback", models.BinaryField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="gradebook.storedassignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="UploadTry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WaitingUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uploads", models.BinaryField()),
                ("paths", models.JSONField()),
                ("lacking", models.JSONField()),
                ("received", models.DateTimeField()),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="gradebook.storedassignment",
                    ),
                ),
            ],
        ),
        migrations.DeleteModel(
            name="Hold",
        ),
        migrations.AddConstraint(
            model_name="disclosure",
            constraint=models.UniqueConstraint(fields=("assignment", "student"), name="one_disclosure"),
        ),
        migrations.AddConstraint(
            model_name="savedexport",
            constraint=models.UniqueConstraint(fields=("assignment", "account"), name="one_saved_export"),
        ),
        migrations.AddConstraint(
            model_name="waitingupload",
            constraint=models.UniqueConstraint(fields=("assignment", "account"), name="one_waiting_upload"),
        ),
        migrations.RunPython(note_disclosures),
    ]
