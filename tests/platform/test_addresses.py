import ifaddr
import pytest

from flockstep_platform.serving.addresses import network_addresses

LOOPBACK, DOCKER, VIRTUAL_BOX = ("127.0.0.1", 8), ("172.17.0.1", 16), ("192.168.56.1", 24)
VPN, UNPLUGGED, WIFI = ("100.101.7.9", 32), ("169.254.3.4", 16), ("192.168.1.23", 24)
HOTSPOT = ("10.42.0.1", 24)


@pytest.mark.parametrize(
    "addresses",
    [
        [LOOPBACK, DOCKER, VPN, VIRTUAL_BOX, UNPLUGGED, WIFI],
        [LOOPBACK, VPN, UNPLUGGED, HOTSPOT],
        [LOOPBACK],
    ],
)
def test_the_link_has_the_address_that_phones_can_reach(monkeypatch, addresses):
    adapters = [ifaddr.Adapter("a", "a", [ifaddr.IP(*address, "a")]) for address in addresses]
    adapters.insert(0, ifaddr.Adapter("b", "b", [ifaddr.IP(("fe80::1", 0, 2), 64, "b")]))
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    found = network_addresses()
    assert found[0] == addresses[-1][0]
    assert sorted(found) == sorted(ip for ip, _ in addresses)
