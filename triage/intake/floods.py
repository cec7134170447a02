"""The limits on how much one address may send through the public form."""

from enum import Enum, auto
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from rest_framework.throttling import SimpleRateThrottle


class Load(Enum):
    """How much an address has sent this hour."""

    ORDINARY = auto()
    OVER_LIMIT = auto()  # What it sends is set aside for staff.
    OVER_CAP = auto()


class Limit(SimpleRateThrottle):
    """A library or a refuge shares one address, so this is far above what people can type."""

    rate = "60/hour"

    def get_cache_key(self, request: Any, view: Any) -> str:
        # An address can give away where someone is hiding, so it is not stored as it is.
        return f"ask:{salted_hmac('public form limit', _network(request)).hexdigest()}"


def count(request: Any) -> Load:
    """Count one more request from this address, unless it has had its share."""
    within = Limit().allow_request(request, None)  # type: ignore[arg-type]
    return Load.ORDINARY if within else Load.OVER_CAP


def _network(request: HttpRequest) -> str:
    try:
        address = ip_address(get_adapter().get_client_ip(request))
    except (PermissionDenied, ImproperlyConfigured):
        return "unknown"
    if isinstance(address, IPv6Address):
        # One connection is given a whole /64.
        return str(address.ipv4_mapped or ip_network((address, 64), strict=False))
    return str(address)
