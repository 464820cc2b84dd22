import uuid

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import flockstep_crowd.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("platform", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Cluster",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kept", models.BooleanField(default=False)),
                ("discarded", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("asked", "Asked"),
                            ("dropped", "Dropped"),
                            ("reworded", "Reworded"),
                        ],
                        default="asked",
                        max_length=20,
                    ),
                ),
                ("summary", models.JSONField(default=dict)),
                ("published_labels", models.PositiveIntegerField(default=0)),
                ("stand_in", models.JSONField(default=dict)),
                ("stand_in_file", models.CharField(blank=True, max_length=200)),
                ("use_stand_in", models.BooleanField(default=False)),
                (
                    "cluster",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="questions",
                        to="crowd.cluster",
                    ),
                ),
                (
                    "column",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="platform.column",
                    ),
                ),
                (
                    "previous",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="successor",
                        to="crowd.question",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("panel_id", models.CharField(blank=True, max_length=200)),
                ("parameters", models.JSONField(default=dict)),
                ("preview", models.BooleanField(default=False)),
                ("excluded", models.BooleanField(default=False)),
                ("joined_at", models.DateTimeField(auto_now_add=True)),
                ("answered_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[("completed", "Completed"), ("no work", "No Work")],
                        max_length=20,
                    ),
                ),
                ("answers", models.PositiveIntegerField(default=0)),
                ("run_length", models.PositiveIntegerField(default=0)),
                ("reliability", models.FloatField(null=True)),
                ("gold_right", models.PositiveIntegerField(default=0)),
                ("gold_seen", models.PositiveIntegerField(default=0)),
                ("flags", models.JSONField(default=list)),
                (
                    "run_question",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="crowd.question",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("focus", models.TextField(blank=True)),
                ("rows", models.JSONField(default=list)),
                ("pairs_drawn", models.PositiveIntegerField(default=0)),
                ("edits", models.PositiveIntegerField(default=0)),
                (
                    "sorting_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="platform.job",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Reason",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("chosen_row", models.PositiveIntegerField()),
                ("other_row", models.PositiveIntegerField()),
                ("correct", models.BooleanField()),
                ("text", models.TextField()),
                ("pasted", models.BooleanField(default=False)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reasons",
                        to="crowd.participant",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reasons",
                        to="crowd.round",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phrase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("pinned", models.BooleanField(default=False)),
                ("discarded", models.BooleanField(default=False)),
                ("centrality", models.FloatField(default=0)),
                ("x", models.FloatField(null=True)),
                ("y", models.FloatField(null=True)),
                (
                    "cluster",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="phrases",
                        to="crowd.cluster",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="crowd.participant",
                    ),
                ),
                (
                    "reason",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phrases",
                        to="crowd.reason",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phrases",
                        to="crowd.round",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="cluster",
            name="round",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="clusters",
                to="crowd.round",
            ),
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        default=flockstep_crowd.models.studies.new_key, max_length=20, unique=True
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("finished", "Finished")],
                        default="open",
                        max_length=20,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[("compare", "Compare"), ("name", "Name"), ("label", "Label")],
                        default="compare",
                        max_length=20,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(help_text="Participants see it.", max_length=100)),
                (
                    "columns",
                    models.JSONField(default=list, help_text="The columns that participants see."),
                ),
                (
                    "instructions",
                    models.TextField(
                        blank=True, help_text="Shown before people start.", max_length=5000
                    ),
                ),
                (
                    "consent",
                    models.TextField(
                        blank=True,
                        help_text="People must agree to it to join.",
                        max_length=10000,
                        verbose_name="consent text",
                    ),
                ),
                (
                    "pairs_each",
                    models.PositiveSmallIntegerField(
                        default=6,
                        help_text="In each round.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="comparisons per person",
                    ),
                ),
                (
                    "max_items",
                    models.PositiveIntegerField(
                        default=2000,
                        help_text="At most. They are drawn at random.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="items to label",
                    ),
                ),
                (
                    "max_votes",
                    models.PositiveSmallIntegerField(
                        default=7,
                        help_text="At most. Two that agree usually settle an item.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(15),
                        ],
                        verbose_name="answers per item",
                    ),
                ),
                (
                    "grid",
                    models.BooleanField(default=False, verbose_name="label pictures six at a time"),
                ),
                (
                    "budget",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The answers that you can afford in all. Empty: no limit.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="People are finished after this many. Empty: when the work runs out.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="answers per person",
                    ),
                ),
                (
                    "id_parameter",
                    models.CharField(
                        blank=True,
                        help_text="The part of the link that holds a person's id. On Prolific: PROLIFIC_PID.",
                        max_length=50,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Za-z0-9_.-]+\\Z", "Use letters, digits and _ . - only."
                            )
                        ],
                    ),
                ),
                ("completion_code", models.CharField(blank=True, max_length=100)),
                (
                    "completion_url",
                    models.CharField(
                        blank=True,
                        help_text="Such as https://app.prolific.com/submissions/complete?cc={code}. {code} and {id} are filled in.",
                        max_length=500,
                        verbose_name="return address",
                    ),
                ),
                (
                    "no_work_code",
                    models.CharField(
                        blank=True, max_length=100, verbose_name="code when no work is left"
                    ),
                ),
                (
                    "no_work_url",
                    models.CharField(
                        blank=True,
                        help_text="Empty: the return address above, with the code for no work.",
                        max_length=500,
                        verbose_name="return address when no work is left",
                    ),
                ),
                ("hidden_rows", models.JSONField(default=list)),
                ("joined", models.PositiveIntegerField(default=0)),
                ("spent", models.PositiveIntegerField(default=0)),
                ("untallied", models.PositiveIntegerField(default=0)),
                ("spent_at_tally", models.PositiveIntegerField(default=0)),
                ("full_tallies_asked", models.PositiveIntegerField(default=0)),
                ("full_tallies_done", models.PositiveIntegerField(default=0)),
                ("report", models.JSONField(default=dict)),
                ("embeddings", models.JSONField(default=dict)),
                (
                    "analysis_job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="platform.job",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studies",
                        to="platform.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                ("order", models.PositiveIntegerField()),
                ("tier", models.PositiveSmallIntegerField()),
                ("leased_until", models.DateTimeField(null=True)),
                ("changes", models.PositiveIntegerField(default=0)),
                ("votes", models.PositiveSmallIntegerField(default=0)),
                ("skips", models.SmallIntegerField(default=0)),
                (
                    "gold",
                    models.CharField(
                        blank=True,
                        choices=[("yes", "Yes"), ("no", "No"), ("unsure", "Can't tell")],
                        max_length=10,
                    ),
                ),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[("yes", "Yes"), ("no", "No"), ("unsure", "Can't tell")],
                        max_length=10,
                    ),
                ),
                ("confidence", models.FloatField(null=True)),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="crowd.question",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="crowd.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="round",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rounds", to="crowd.study"
            ),
        ),
        migrations.AddField(
            model_name="question",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="questions",
                to="crowd.study",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="crowd.study",
            ),
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("compare", "Compare"),
                            ("write", "Write"),
                            ("vote", "Vote"),
                            ("label", "Label"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("withdrawn", "Withdrawn"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                ("size", models.PositiveSmallIntegerField(default=1)),
                ("leased_until", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
                ("rows", models.JSONField(default=list)),
                ("options", models.JSONField(default=list)),
                ("choice", models.PositiveSmallIntegerField(null=True)),
                ("reported_row", models.PositiveIntegerField(null=True)),
                ("report", models.TextField(blank=True)),
                (
                    "cluster",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="crowd.cluster"
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="crowd.participant",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="crowd.question"
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="crowd.round",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="crowd.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="reason",
            name="task",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, to="crowd.task"
            ),
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[("yes", "Yes"), ("no", "No"), ("unsure", "Can't tell")],
                        max_length=10,
                    ),
                ),
                ("seconds", models.FloatField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowd.participant",
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowd.slot",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="crowd.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("is_draft", models.BooleanField(default=False)),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wordings",
                        to="crowd.cluster",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="crowd.participant",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                fields=["study", "tier", "order"], name="crowd_slot_study_i_1969a4_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                fields=["question", "tier", "order"], name="crowd_slot_questio_2f5c9d_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(fields=["question", "gold"], name="crowd_slot_questio_b43220_idx"),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(fields=("question", "row"), name="one_slot"),
        ),
        migrations.AddConstraint(
            model_name="round",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_round"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                condition=models.Q(("panel_id", ""), _negated=True),
                fields=("study", "panel_id"),
                name="one_panel_id",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["participant", "status"], name="crowd_task_partici_7c0f7f_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["participant", "kind"], name="crowd_task_partici_d8e59f_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["study", "leased_until"], name="crowd_task_study_i_11f0ef_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["study", "closed_at"], name="crowd_task_study_i_a4eb99_idx"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                fields=["study", "reported_row"], name="crowd_task_study_i_de58b0_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(fields=("slot", "participant"), name="one_label"),
        ),
    ]
