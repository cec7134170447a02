from django.db import connection

from triage.intake.models import Request


def test_an_id_too_large_for_the_database_is_refused(intake, client_for):
    response = client_for(intake).post("/add/", {"text": "My bond.", "groups": 10**30})
    if connection.vendor == "sqlite":
        assert response.status_code == 400
        assert "That could not be read" in response.text
    else:
        # PostgreSQL can compare with any number, so the form finds that there is no such group.
        assert response.status_code == 200
        assert response.context["form"].errors.keys() == {"groups"}
        assert response.context["form"].has_error("groups", "invalid_choice")
    assert not Request.objects.exists()
