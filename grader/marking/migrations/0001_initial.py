import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = (("gradebook", "0002_course"),)

    operations = (
        migrations.CreateModel(
            name="PileState",
            fields=[
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="gradebook.storedassignment",
                    ),
                ),
                ("source", models.TextField(default="")),
                ("last_change", models.BigIntegerField(default=0)),
                ("last_attempt", models.BigIntegerField(default=0)),
                ("last_graded", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StoredDocument",
            fields=[
                ("key", models.TextField(primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Ticks",
            fields=[
                (
                    "mark",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="gradebook.storedmark",
                    ),
                ),
                ("lines", models.JSONField()),
                ("base", models.TextField()),
                ("extra", models.TextField()),
                ("comment", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LineComment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("path", models.TextField()),
                ("cell", models.IntegerField()),
                ("line", models.IntegerField()),
                ("quoted", models.TextField()),
                ("text", models.TextField()),
                ("by", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="gradebook.attempt"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PileRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("handle", models.TextField()),
                ("place", models.TextField()),
                ("attempt", models.BigIntegerField()),
                ("is_listed", models.BooleanField()),
                ("is_open", models.BooleanField()),
                ("is_absent", models.BooleanField()),
                ("marked_by", models.TextField()),
                ("marks", models.FloatField(null=True)),
                ("stamp", models.TextField()),
                ("compared", models.TextField(default="")),
                ("answer_key", models.TextField(default="")),
                ("failure_key", models.TextField(default="")),
                ("marker", models.TextField(default="")),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="gradebook.storedassignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="gradebook.storedstudent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OpenPage",
            fields=[
                ("marker", models.TextField(primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
                ("row", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="marking.pilerow")),
            ],
        ),
        migrations.CreateModel(
            name="QuestionMarker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("marker", models.TextField()),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="gradebook.storedassignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredRubric",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.TextField()),
                ("starts_full", models.BooleanField()),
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
            name="RubricLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("words", models.TextField()),
                ("value", models.TextField()),
                (
                    "rubric",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="marking.storedrubric",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="pilerow",
            index=models.Index(fields=["handle"], name="pile_by_handle"),
        ),
        migrations.AddIndex(
            model_name="pilerow",
            index=models.Index(fields=["assignment", "question", "is_listed", "place"], name="pile_in_order"),
        ),
        migrations.AddIndex(
            model_name="pilerow",
            index=models.Index(
                condition=models.Q(("is_open", True)),
                fields=["assignment", "question", "place"],
                name="pile_open",
            ),
        ),
        migrations.AddIndex(
            model_name="pilerow",
            index=models.Index(fields=["answer_key"], name="pile_by_answer"),
        ),
        migrations.AddIndex(
            model_name="pilerow",
            index=models.Index(fields=["failure_key"], name="pile_by_failure"),
        ),
        migrations.AddConstraint(
            model_name="pilerow",
            constraint=models.UniqueConstraint(
                fields=("assignment", "question", "student"), name="one_pile_row"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedrubric",
            constraint=models.UniqueConstraint(fields=("assignment", "part"), name="one_rubric"),
        ),
    )
