"""The certificate of an HTTPS server: the one that was given, or else one made here."""

import hashlib
import ipaddress
import os
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from spa_core import InputError

from .state_folder import state_folder

# Apple's systems refuse a certificate that lasts more than 825 days.
_LIFETIME, _RENEWED_BEFORE = timedelta(days=820), timedelta(days=90)


@dataclass(frozen=True)
class Certificate:
    context: ssl.SSLContext
    fingerprint: str
    """SHA-256, as browsers show it."""


def load_certificate(path: Path, key: Path | None = None) -> Certificate:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(path, key)
        return Certificate(context, _read(path).fingerprint(hashes.SHA256()).hex(":").upper())
    except (OSError, ValueError) as error:
        raise InputError(f"The certificate or its key cannot be used ({error}).") from None


def own_certificate(names: Sequence[str]) -> Certificate:
    """It is kept on disk, so that a restart does not ask everyone to accept a new one."""
    names = sorted(set(names))
    label = hashlib.sha256(" ".join(names).encode()).hexdigest()[:12]
    path = state_folder() / "certificates" / f"{label}.pem"
    now = datetime.now(UTC)
    try:
        if not path.exists() or _read(path).not_valid_after_utc < now + _RENEWED_BEFORE:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            contents = _self_signed(names, now)
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(contents)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No certificate can be kept in {path} ({error}). Delete that file if it is there, "
            "or give --certificate and --key."
        ) from None
    return load_certificate(path)


def _read(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())


def _self_signed(names: Sequence[str], now: datetime) -> bytes:
    """The certificate and its private key, as one PEM file."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    owner = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "SPA Lab")])
    start = now - timedelta(days=1)  # other machines' clocks may be behind
    certificate = (
        x509.CertificateBuilder(owner, owner, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + _LIFETIME)
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return certificate.public_bytes(pem) + key.private_bytes(pem, *plain)


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name.strip("[]")))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())
