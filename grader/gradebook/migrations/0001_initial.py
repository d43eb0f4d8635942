"""The first format. A released migration never changes: add another."""
# ruff: noqa: RUF012

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("seed", models.BigIntegerField()),
                ("terms", models.JSONField()),
                ("unassigned", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Student",
            fields=[
                ("id", models.TextField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("email", models.TextField(default="")),
                ("enrolled", models.BooleanField(default=False)),
                ("listed", models.BooleanField(default=False)),
                ("ids", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Edition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.TextField()),
                ("spec", models.TextField()),
                ("plan", models.TextField()),
                ("runtime", models.TextField()),
                (
                    "assignment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="gradebook.assignment"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("work", models.TextField()),
                ("files", models.JSONField()),
                ("refused", models.JSONField()),
                ("notes", models.JSONField()),
                ("submitted", models.TextField(default="")),
                ("downloaded", models.TextField(null=True)),
                ("received", models.DateTimeField(default=django.utils.timezone.now)),
                ("uploaded", models.BooleanField(default=False)),
                ("outcomes", models.TextField(default="")),
                ("fault", models.TextField(default="")),
                ("pending", models.BooleanField(default=True)),
                ("graded", models.DateTimeField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to="gradebook.assignment"
                    ),
                ),
                (
                    "edition",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="gradebook.edition"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="gradebook.student"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("what", models.TextField()),
                ("before", models.TextField()),
                ("after", models.TextField()),
                ("by", models.TextField()),
                ("why", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="gradebook.assignment"),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="gradebook.attempt"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="gradebook.student"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("source", models.TextField()),
                ("runtime", models.TextField()),
                ("cases", models.TextField()),
                ("pending", models.BooleanField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="gradebook.attempt"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("attempt", "question"), name="one_measurement")
                ],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("test", models.TextField()),
                ("key", models.TextField()),
                ("data", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="gradebook.attempt"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("attempt", "test"), name="one_result")],
            },
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.TextField()),
                ("version", models.IntegerField()),
                ("work", models.TextField()),
                ("marks", models.TextField()),
                ("comment", models.TextField()),
                ("by", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to="gradebook.assignment"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="gradebook.student"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("assignment", "student", "part", "version"), name="one_version"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lms_ids", models.JSONField(default=dict)),
                ("group", models.TextField(default="")),
                ("extension", models.TextField(default="")),
                ("dropped", models.BooleanField(default=False)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, to="gradebook.assignment"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="gradebook.student"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("assignment", "student"), name="one_entry")],
            },
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["assignment", "student"], name="attempt_by_student"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["work"], name="attempt_by_work"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("pending", True)), fields=["assignment"], name="attempt_pending"
            ),
        ),
    ]
