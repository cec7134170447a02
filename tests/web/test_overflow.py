from triage.intake.models import Request


def test_an_id_too_large_for_the_database_is_no_server_error(intake, client_for):
    response = client_for(intake).post("/add/", {"text": "My bond.", "groups": 10**30})
    assert response.status_code in (200, 400)
    assert not Request.objects.exists()
