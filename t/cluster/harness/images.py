"""Small images, and ConfigMaps that hold them."""

import base64
import struct
import zlib

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><title>Café {}</title></svg>'


def png(red, green, blue, side=16):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    rows = zlib.compress((b"\0" + bytes((red, green, blue)) * side) * side)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def contents(**files):
    """A ConfigMap's fields, as kubectl create configmap --from-file fills them."""
    return {
        "data": {key: text for key, text in files.items() if isinstance(text, str)},
        "binaryData": {
            key: base64.b64encode(data).decode()
            for key, data in files.items()
            if isinstance(data, bytes)
        },
    }


def stored_image(instance, name):
    """What the theming app has under this name, or None."""
    code = "echo base64_encode(implode(array_map(file_get_contents(...), glob($argv[1]))));"
    pattern = f"/var/www/html/data/appdata_*/theming/global/images/{name}"
    return base64.b64decode(instance.exec("php", "-r", code, pattern).stdout) or None
