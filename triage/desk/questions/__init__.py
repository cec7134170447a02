"""Follow-up questions.

`selection` chooses them, for the public pages, for staff and for the API alike. `answers` records
an answer and acts on it, and `display` lists a request's answers. `interview` puts the questions to
the person, one to a page.
"""
