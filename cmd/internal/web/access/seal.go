package access

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
)

func (g *Gate) sealer() cipher.AEAD {
	// Neither can fail: the hash is as long as a key, and the cipher is AES.
	block, _ := aes.NewCipher(g.hash("seal", g.Token()))
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// Seal encrypts what a form must carry to its next submission without showing it.
func (g *Gate) Seal(data []byte) string {
	return base64.RawURLEncoding.EncodeToString(g.sealer().Seal(nil, nil, data, nil))
}

// Unseal undoes Seal.
func (g *Gate) Unseal(sealed string) ([]byte, error) {
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return g.sealer().Open(nil, nil, data, nil)
}
