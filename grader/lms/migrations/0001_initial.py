import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = (migrations.swappable_dependency(settings.AUTH_USER_MODEL),)

    operations = (
        migrations.CreateModel(
            name="GradeColumn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("assignment", models.TextField()),
                ("url", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LmsCourse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("context", models.TextField()),
                ("deployments", models.JSONField(default=list)),
                ("title", models.TextField()),
                ("section", models.TextField(default="")),
                ("site_url", models.TextField(default="")),
                ("members_url", models.TextField(default="")),
                ("columns_url", models.TextField(default="")),
                ("scopes", models.JSONField(default=list)),
                ("roster_read", models.DateTimeField(null=True)),
                ("roster_due", models.DateTimeField(default=django.utils.timezone.now)),
                ("roster_error", models.TextField(default="")),
                ("failures", models.IntegerField(default=0)),
                ("paused_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("marks_error", models.TextField(default="")),
                ("columns_error", models.TextField(default="")),
            ],
        ),
        migrations.CreateModel(
            name="SpentSecret",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tool",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("private_key", models.TextField()),
                ("public_key", models.TextField()),
                ("sender", models.TextField(default="")),
                ("sender_until", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                ("was_unlinked", models.BooleanField(default=False)),
                ("name", models.TextField(default="")),
                ("email", models.TextField(default="")),
                ("institution_id", models.TextField(default="")),
                (
                    "account",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wanted", models.TextField()),
                ("accepted", models.TextField(default="")),
                ("stamp", models.DateTimeField(null=True)),
                ("tries", models.IntegerField(default=0)),
                ("due", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(default="")),
                ("status", models.IntegerField(null=True)),
                (
                    "column",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="lms.gradecolumn"),
                ),
                (
                    "identity",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="lms.identity"),
                ),
            ],
        ),
        migrations.AddField(
            model_name="gradecolumn",
            name="course",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="lms.lmscourse"),
        ),
        migrations.CreateModel(
            name="Enrolment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("section", models.TextField(default="")),
                (
                    "identity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="enrolments",
                        to="lms.identity",
                    ),
                ),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="enrolments",
                        to="lms.lmscourse",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Platform",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("client_id", models.TextField()),
                ("login_url", models.TextField()),
                ("token_url", models.TextField()),
                ("keys_url", models.TextField()),
                ("audience", models.TextField(default="")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("issuer", "client_id"), name="one_platform")],
            },
        ),
        migrations.AddField(
            model_name="lmscourse",
            name="platform",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="lms.platform"),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("issuer", "subject"), name="one_identity"),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("column", "identity"), name="one_delivery"),
        ),
        migrations.AddConstraint(
            model_name="gradecolumn",
            constraint=models.UniqueConstraint(fields=("course", "url"), name="one_grade_column"),
        ),
        migrations.AddConstraint(
            model_name="enrolment",
            constraint=models.UniqueConstraint(fields=("course", "identity"), name="one_enrolment"),
        ),
        migrations.AddConstraint(
            model_name="lmscourse",
            constraint=models.UniqueConstraint(fields=("platform", "context"), name="one_lms_course"),
        ),
    )
