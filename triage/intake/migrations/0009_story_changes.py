import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("intake", "0008_digest_key"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="EligibilityRules",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answers",
                    models.JSONField(
                        default=list,
                        help_text="[question, the answers that qualify, every choice that it had].",
                    ),
                ),
                (
                    "postcodes",
                    models.TextField(
                        blank=True, help_text="Those that qualify, as they were typed."
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="group",
            name="merged",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="A digest of each name that was merged into it.",
            ),
        ),
        migrations.AddField(
            model_name="request",
            name="earlier_digests",
            field=models.JSONField(
                editable=False,
                help_text="`digests.by_id` of each copy that was replaced.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="request",
            name="stored_changes",
            field=models.JSONField(editable=False, help_text="See `changes`.", null=True),
        ),
        migrations.CreateModel(
            name="EligibilityDecision",
            fields=[
                (
                    "request",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="eligibility",
                        serialize=False,
                        to="intake.request",
                    ),
                ),
                ("eligible", models.BooleanField()),
                ("reason", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
