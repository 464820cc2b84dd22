"""A mail server of our own on loopback. Like a real one, it wants TLS and then a password."""

import email
import email.policy
import socket
import ssl

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER, PASSWORD = "flockstep@example.org", "12/p@ss#w?rd"


class MailServer:
    def __init__(self, folder):
        self.messages = []
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.cert_pem.write_to_path(folder / "authority.pem")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.controller = Controller(
            self,
            "127.0.0.1",
            port,
            server_hostname="localhost",
            tls_context=tls,
            require_starttls=True,
            auth_required=True,
            authenticator=_check_password,
        )
        self.settings = {
            "FLOCKSTEP_SMTP_URL": f"smtp://{USER}:{PASSWORD}@127.0.0.1:{port}",
            "SSL_CERT_FILE": str(folder / "authority.pem"),
        }

    def __enter__(self):
        self.controller.start()
        return self

    def __exit__(self, *error):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"


def _check_password(server, session, envelope, mechanism, given):
    is_right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
    return AuthResult(success=is_right, handled=False)
