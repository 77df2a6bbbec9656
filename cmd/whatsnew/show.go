package main

import (
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/extract"
)

type showCommand struct {
	pageArguments
	Version *int64 `placeholder:"N" xor:"version" help:"The version, counted from 1. Default: the latest."`
	At      string `placeholder:"DATE" xor:"version" help:"The version that was live at a time, or at the end of a day."`
	Raw     bool   `help:"Print the body as it was served, byte for byte."`
	textFlags
}

// textFlags is embedded by the commands that print a page's text.
type textFlags struct {
	All   bool `help:"Include navigation, footers and other surroundings."`
	Links bool `help:"Under each block, print where its links lead."`
}

func (*showCommand) Help() string {
	return `Examples:

    whatsnew show https://example.org/prices
    whatsnew show https://example.org/prices --at '3 March 2030'
    whatsnew show https://example.org/terms.pdf --version 1 --raw > old.pdf`
}

func (c *showCommand) Run(a *app) error {
	page, err := c.find(a)
	if err != nil {
		return err
	}
	number := int64(page.Version)
	if c.Version != nil {
		number = *c.Version
	}
	if c.At != "" {
		proof, err := a.service.Proofs.At(a.ctx, page, c.At)
		if err != nil {
			return err
		}
		page, number = proof.Page, int64(proof.Version.Number)
		c.printProof(a.printer, proof)
	}
	if c.Raw {
		file, err := a.service.History.File(a.ctx, page, number)
		if err == nil {
			_, err = a.out.Write(file.Data)
		}
		return err
	}
	_, doc, err := a.service.History.Read(a.ctx, page, number)
	if err != nil {
		return err
	}
	if doc.Note != "" {
		a.warn("%s", doc.Note)
	}
	c.printText(a.printer, doc)
	return nil
}

// printProof keeps out of stdout where that is the body.
func (c *showCommand) printProof(p *printer, proof *service.Proof) {
	if c.Raw {
		p.warn("%s", strings.Join(proof.Remarks, " "))
		return
	}
	for _, remark := range append(proof.Remarks, "") {
		p.say("%s", remark)
	}
}

// printText prints a document a block to a line, and returns how many blocks it left out.
func (f textFlags) printText(p *printer, doc *extract.Document) (leftOut int) {
	whole := service.WholeText(doc)
	if whole.Title != "" {
		p.say("Title: %s", whole.Title)
	}
	if whole.Value != nil {
		p.say("Value: %s", whole.Value)
	}
	begun := whole.Title != "" || whole.Value != nil
	for i, block := range whole.Blocks {
		if block.Surroundings != "" && !f.All {
			leftOut++
			continue
		}
		if begun && (block.IsHeading || i == leftOut) {
			p.say("")
		}
		begun = true
		p.say("%s", lineOf(block))
		if f.Links {
			for _, link := range block.Links {
				p.say("    %s → %s", link.Text, link.URL)
			}
		}
	}
	return leftOut
}

func lineOf(block service.Block) string {
	line := block.Text
	switch {
	case block.Surroundings != "":
		line = "[" + block.Surroundings + "] " + line
	case block.IsHeading:
		line = "# " + line
	case block.Kind == "control":
		line += " [button]"
	}
	for _, state := range block.States {
		line += " [" + state + "]"
	}
	return line
}
