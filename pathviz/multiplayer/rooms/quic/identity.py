"""A key and its self-signed certificate. The certificate names nobody, and is trusted by its fingerprint."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding

SEED_BYTES = 32
_CONTEXT = b"pathviz room hello "


@dataclass(frozen=True, repr=False)
class Identity:
    """A key and certificate made from a seed. The same seed gives the same ones, so a server stores only the seed."""

    seed: bytes

    @cached_property
    def key(self) -> Ed25519PrivateKey:
        return Ed25519PrivateKey.from_private_bytes(self.seed)

    @cached_property
    def certificate(self) -> x509.Certificate:
        nobody = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "-")])
        always = datetime(2000, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)
        return x509.CertificateBuilder(nobody, nobody, self.key.public_key(), 1, *always).sign(self.key, None)

    @property
    def encoded(self) -> bytes:
        return self.certificate.public_bytes(Encoding.DER)

    @cached_property
    def fingerprint(self) -> bytes:
        return fingerprint_of(self.certificate)

    def sign(self, listener: bytes) -> bytes:
        return self.key.sign(_CONTEXT + listener)


def fingerprint_of(certificate: x509.Certificate) -> bytes:
    return hashlib.sha256(certificate.public_bytes(Encoding.DER)).digest()


def signer(encoded: bytes, signature: bytes, listener: bytes) -> bytes | None:
    """Returns the certificate's fingerprint if its key made the signature, or else None."""
    try:
        certificate = x509.load_der_x509_certificate(encoded)
        if not isinstance(key := certificate.public_key(), Ed25519PublicKey):
            return None
        key.verify(signature, _CONTEXT + listener)
    except (ValueError, InvalidSignature, UnsupportedAlgorithm, x509.InvalidVersion):
        return None
    return fingerprint_of(certificate)
