"""An SMTP server that takes any login and any mail, and keeps each mail as a numbered file.

Usage: mail_sink.py ADDRESS PORT FOLDER
"""

import asyncio
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


def accept_login(
    _server: SMTP, _session: Session, _envelope: Envelope, _mechanism: str, login: LoginPassword
) -> AuthResult:
    return AuthResult(success=True, auth_data=login)


class Sink:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.last = max((int(file.stem) for file in folder.glob("[0-9]*.eml")), default=0)

    async def handle_DATA(self, _server: SMTP, session: Session, envelope: Envelope) -> str:
        headers = {"X-MailFrom": envelope.mail_from, "X-RcptTo": ", ".join(envelope.rcpt_tos)}
        if session.auth_data:
            headers["X-Login"] = session.auth_data.login.decode(errors="replace")
        preamble = "".join(f"{name}: {value}\r\n" for name, value in headers.items())

        # A reader never sees half a mail.
        draft = self.folder / ".draft"
        draft.write_bytes(preamble.encode() + (envelope.original_content or b""))
        self.last += 1
        draft.rename(self.folder / f"{self.last:06}.eml")
        return "250 OK"


async def serve(address: str, port: int, sink: Sink) -> None:
    def converse() -> SMTP:
        return SMTP(
            sink, hostname="mail.lab.test", authenticator=accept_login, auth_require_tls=False
        )

    server = await asyncio.get_running_loop().create_server(converse, address, port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], int(sys.argv[2]), Sink(Path(sys.argv[3]))))
