"""What the person sees once the public form is sent."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from triage.accounts.access import public
from triage.intake.models import PublicForm
from triage.intake.receipts import Receipt
from triage.intake.views.public_form import public_page


@public
def sent(request: HttpRequest) -> HttpResponse:
    if receipt := Receipt.read(request.GET.get("v", "")):
        return public_page("sent", PublicForm.load(), receipt=receipt)
    return redirect("intake:ask")
