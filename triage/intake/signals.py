"""How apps further up keep their own rows true when a request changes.

Each is sent inside the transaction that makes the change. `triage.service.pipeline` lists who
receives it.
"""

from django.dispatch import Signal

# With `request_ids` and `set_aside`: these have just been stored. There can be as many as an
# import has rows, and it also gives `endings` and `by`, as below.
admitted = Signal()

# With `request_ids`, up to 500: the story, names or contact details of these are about to change.
revising = Signal()

# With `request`, `request_id`, `by`, `move` and `new`: its story has changed. `move(start, end)`
# gives offsets in the new `full_text`, or None if the words are gone. `new` lists the `Change`s.
rewritten = Signal()

# With `endings` and `by`: a file now says how these ended, or that they are open. `endings` maps
# each id to the outcome and the file's words. The receiver adds any that it leaves to `refused`.
ended_in_file = Signal()

# With `fields` and `by`: a file has changed details. `fields` maps each id to their names.
revised_by_file = Signal()

# With `request_ids`: a file has given labels to these, which were stored without any.
labels_imported = Signal()

# With `request_ids`, up to 500: the date received of these has changed.
dated = Signal()

# With `request_ids`: these texts may have become usable, or stopped being so. Receivers ask
# `Release.objects.usable()` which. There can be as many ids as an import has rows.
usability_changed = Signal()

# With `request_id` and `move`: staff corrected a released text. `move(start, end)` gives a span's
# offsets in the new text, or None if its words are gone.
text_corrected = Signal()

# With `request_id`: consent was withdrawn, so what was made under it must go.
consent_withdrawn = Signal()
