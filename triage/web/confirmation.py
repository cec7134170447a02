"""What cannot be undone asks first, on a page of its own that needs no script."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

FIELD = "confirmed"


def ask_first(
    request: HttpRequest, question: str, loss: str, button: str, final: bool = True
) -> HttpResponse | None:
    """The page that asks, or None once the person has said yes. It sends their form again."""
    if request.POST.get(FIELD) == "yes":
        return None
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name != "csrfmiddlewaretoken"
    ]
    context = {"question": question, "loss": loss, "button": button, "fields": fields}
    return render(request, "forms/confirm.html", context | {"final": final})
