package ui

import (
	"errors"
	"io"
	"net/http"

	"whatsnew/cmd/internal/service"
)

// MaxUpload bounds the request that adds many sites.
const MaxUpload = 64 << 20

// UploadPath is the one address that takes a request of up to MaxUpload.
const UploadPath = "/sites/import"

func importForm(v *visit) error {
	return v.show("import", view{"Typed": v.request.PostForm, "Imported": nil})
}

func importSites(v *visit) error {
	name, data, err := readUpload(v)
	if err != nil {
		return importForm(v.refusing(err))
	}
	common := service.Keys{}
	if schedule := v.form("schedule"); schedule != "" {
		common["schedule"] = schedule
	}
	if tag := v.form("tag"); tag != "" {
		common["tags"] = []string{tag}
	}
	if v.form("whole") != "" {
		common["depth"] = nil
	}
	imported, err := v.Importer.Import(v.ctx(), name, data, common)
	if err != nil {
		return importForm(v.refusing(err))
	}
	return v.show("import", view{"Imported": imported})
}

// readUpload returns the file that was chosen, or else the text that was pasted.
func readUpload(v *visit) (name string, data []byte, err error) {
	err = v.request.ParseMultipartForm(MaxUpload)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", nil, service.Refuse(http.StatusRequestEntityTooLarge,
			"the file is over %d MB; give it to `whatsnew import` instead", MaxUpload>>20)
	}
	file, header, err := v.request.FormFile("file")
	switch pasted := v.form("list"); {
	case err != nil && pasted == "":
		return "", nil, service.Refuse(http.StatusBadRequest, "paste some addresses, or choose a file")
	case err != nil:
		return "", []byte(pasted), nil
	case pasted != "":
		return "", nil, service.Refuse(http.StatusBadRequest, "give either a list or a file, not both")
	}
	defer file.Close()
	data, err = io.ReadAll(file)
	return header.Filename, data, err
}
