import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_audit_kinds'),
        ('desk', '0003_pipeline'),
        ('intake', '0004_translation'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Hint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('violence', 'Violence or abuse'), ('self_harm', 'Self-harm'), ('child_at_risk', 'Child at risk'), ('homelessness', 'Losing a home'), ('detention', 'Detention'), ('exploitation', 'Exploitation'), ('essentials', 'Without essentials')], max_length=20)),
                ('spans', models.JSONField(default=list, help_text='[start, end] of the words that raised it.')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('by', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('page', models.CharField(help_text='Marks the page that may let it go.', max_length=32)),
                ('until', models.DateTimeField()),
            ],
        ),
        migrations.RemoveIndex(
            model_name='case',
            name='case_queue',
        ),
        migrations.RemoveIndex(
            model_name='case',
            name='case_state',
        ),
        migrations.RemoveField(
            model_name='case',
            name='rank',
        ),
        migrations.AddField(
            model_name='case',
            name='foreign',
            field=models.BooleanField(db_default=False, help_text='Some of it is not in English.'),
        ),
        migrations.AddField(
            model_name='case',
            name='imminence',
            field=models.FloatField(help_text='The chance that it needs someone today.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='language',
            field=models.CharField(db_default='', help_text='ISO 639-1, if known.', max_length=2),
        ),
        migrations.AddField(
            model_name='case',
            name='level',
            field=models.CharField(choices=[('now', 'Now'), ('soon', 'Soon'), ('routine', 'Routine')], db_default='soon', max_length=10),
        ),
        migrations.AddField(
            model_name='case',
            name='now_since',
            field=models.DateTimeField(help_text='When it last became “now”. Empty unless it is so, and in the queue.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='opened_at',
            field=models.DateTimeField(help_text='When staff last opened it.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='other_language',
            field=models.CharField(db_default='', help_text='Of a mixed story.', max_length=2),
        ),
        migrations.AddField(
            model_name='case',
            name='overruled',
            field=models.JSONField(help_text='`placing.reasons` when they set it.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='place_on',
            field=models.DateField(help_text='When that deadline will next be nearer.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='priority_key',
            field=models.FloatField(db_default=0, help_text='Its priority, apart from waiting.'),
        ),
        migrations.AddField(
            model_name='case',
            name='read_at',
            field=models.DateTimeField(help_text='When a person said they had read it.', null=True),
        ),
        migrations.AddField(
            model_name='case',
            name='readable',
            field=models.BooleanField(db_default=True, help_text='Our models can read the story, or else its translation.'),
        ),
        migrations.AddField(
            model_name='case',
            name='stated_level',
            field=models.CharField(choices=[('now', 'Now'), ('soon', 'Soon'), ('routine', 'Routine')], db_default='', help_text='If staff have set the level.', max_length=10),
        ),
        migrations.AddField(
            model_name='case',
            name='translation_revision',
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name='flag',
            name='by_screening',
            field=models.BooleanField(db_default=True, help_text='Or else staff raised it first.'),
        ),
        migrations.AddField(
            model_name='flag',
            name='note',
            field=models.TextField(db_default='', default='', help_text='What they wrote with it.'),
        ),
        migrations.AddField(
            model_name='flag',
            name='raised_by',
            field=models.ForeignKey(help_text='Who raised or restored it.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='flag',
            name='verdict',
            field=models.CharField(choices=[('acted_on', 'Acted on'), ('false_alarm', 'A false alarm'), ('cleared', 'Cleared')], db_default='', default='', max_length=12),
        ),
        migrations.AlterField(
            model_name='event',
            name='kind',
            field=models.CharField(choices=[('reviewed', 'Reviewed its areas'), ('flag_raised', 'Raised a flag'), ('flag_cleared', 'Cleared a flag'), ('flag_acted_on', 'Acted on a flag'), ('flag_restored', 'Restored a flag'), ('level_set', 'Changed the level'), ('level_lapsed', 'Something more urgent replaced the level that staff set'), ('marked_read', 'Marked it as read'), ('marked_unread', 'Marked it as not read'), ('language_set', 'Changed the language'), ('translated', 'Changed the translation'), ('deadline_added', 'Added a deadline'), ('deadline_confirmed', 'Confirmed a deadline'), ('deadline_corrected', 'Corrected a deadline'), ('deadline_dismissed', 'Dismissed a deadline'), ('guidance_attached', 'Attached guidance'), ('guidance_detached', 'Took guidance off'), ('offered', 'Offered to a lawyer'), ('mail_refused', 'An e-mail was refused'), ('accepted', 'Accepted the matter'), ('declined', 'Declined the matter'), ('handed_back', 'Handed back the matter'), ('finished', 'Finished the matter'), ('taken_back', 'Taken back from a lawyer'), ('taken_back_conflict', 'Taken back from a lawyer'), ('referred', 'Referred'), ('closed', 'Closed'), ('closed_conflict', 'Closed'), ('reopened', 'Put it in the queue'), ('note', 'Wrote a note')], max_length=30),
        ),
        migrations.AlterField(
            model_name='flag',
            name='cleared_by',
            field=models.ForeignKey(help_text='Who gave the verdict.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='flag',
            name='kind',
            field=models.CharField(choices=[('violence', 'Violence or abuse'), ('self_harm', 'Self-harm'), ('child_at_risk', 'Child at risk'), ('homelessness', 'Losing a home'), ('detention', 'Detention'), ('exploitation', 'Exploitation'), ('essentials', 'Without essentials')], max_length=20),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('open', True)), fields=['-priority_key', 'received_at', 'request_id'], name='case_queue'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['state', '-priority_key', 'received_at', 'request_id'], name='case_state'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('place_on', None), _negated=True), fields=['place_on'], name='case_to_place'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('now_since', None), _negated=True), fields=['now_since'], name='case_now'),
        ),
        migrations.AddField(
            model_name='hint',
            name='request',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='hints', to='intake.request'),
        ),
        migrations.AddField(
            model_name='hold',
            name='request',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='intake.request'),
        ),
        migrations.AddConstraint(
            model_name='hint',
            constraint=models.UniqueConstraint(fields=('request', 'kind'), name='one_hint_per_kind'),
        ),
    ]
