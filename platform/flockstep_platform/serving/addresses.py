"""Which of this machine's addresses a phone on the same network can reach."""

from ipaddress import IPv4Interface

import ifaddr


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses, with the likeliest one first."""
    found = [
        IPv4Interface((address.ip, address.network_prefix))
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if isinstance(address.ip, str)
    ]
    return [str(interface.ip) for interface in sorted(found, key=_drawbacks)]


def _drawbacks(interface: IPv4Interface) -> tuple[bool, ...]:
    """The worst first. On Wi-Fi, the router has the network's first address. A machine that has
    it itself usually made that network, for Docker or a virtual machine."""
    network = interface.network
    is_tunnel = network.num_addresses <= 4  # a VPN's network has no room for neighbours
    is_router = int(interface.ip) == int(network.network_address) + 1
    return interface.ip.is_loopback, interface.ip.is_link_local, is_tunnel, is_router
