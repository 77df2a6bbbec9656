package picture

import (
	"bytes"
	"encoding/binary"
)

// isAnimated says whether a file may have frames after the one that is decoded.
func isAnimated(data []byte) bool {
	switch {
	case bytes.HasPrefix(data, []byte("GIF8")):
		return bytes.Count(data, []byte("\x21\xf9\x04")) > 1 // a graphic control extension times each frame
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		head, _, _ := bytes.Cut(data, []byte("IDAT"))
		return bytes.Contains(head, []byte("acTL"))
	}
	return len(data) > 20 && string(data[8:16]) == "WEBPVP8X" && data[20]&2 != 0
}

// orientation gives a JPEG's Exif orientation, or 0.
func orientation(data []byte) int {
	const exifMarker, scanMarker = 0xe1, 0xda
	rest, ok := bytes.CutPrefix(data, []byte("\xff\xd8"))
	for ok && len(rest) >= 4 && rest[0] == 0xff && rest[1] != scanMarker {
		end := min(len(rest), 2+max(2, int(binary.BigEndian.Uint16(rest[2:]))))
		if tiff, found := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); found && rest[1] == exifMarker {
			return tiffOrientation(tiff)
		}
		rest = rest[end:]
	}
	return 0
}

func tiffOrientation(tiff []byte) int {
	const headerSize, entrySize, orientationTag = 8, 12, 0x0112
	if len(tiff) < headerSize {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff)-2)):]
	entries := directory[2:]
	for range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		if order.Uint16(entries) == orientationTag {
			return int(order.Uint16(entries[8:]))
		}
		entries = entries[entrySize:]
	}
	return 0
}
