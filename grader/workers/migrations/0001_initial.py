"""The queue, public results, and copies of the assignments as they last could be read."""
# ruff: noqa: RUF012

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("gradebook", "0002_course"),
    ]

    operations = [
        migrations.CreateModel(
            name="LastGood",
            fields=[
                ("name", models.TextField(primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="PublicRun",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="gradebook.attempt",
                    ),
                ),
                ("tests", models.TextField()),
                ("results", models.TextField()),
                ("notices", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lane", models.TextField(choices=[("quick", "Quick"), ("slow", "Slow"), ("full", "Full")])),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("holder", models.TextField(default="")),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now)),
                ("faults", models.IntegerField(default=0)),
                ("trouble", models.TextField(default="")),
                ("so_far", models.TextField(default="[]")),
                ("by", models.TextField(default="")),
                ("why", models.TextField(default="")),
                ("run_again", models.BooleanField(default=False)),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="gradebook.attempt"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["lane", "not_before"], name="ticket_by_lane")],
                "constraints": [models.UniqueConstraint(fields=("attempt", "lane"), name="one_ticket")],
            },
        ),
    ]
