package service

import (
	"cmp"
	"strings"

	"github.com/fieldscore/fieldscore/internal/input/reading"
	"github.com/fieldscore/fieldscore/internal/record"
)

// blocks reads the answers to queries, and the keys and values of forms. Blocks refer to each other across pages.
func (r *reader) blocks(pages []record.View, root *record.Slot) {
	b := blockReader{reader: r, byID: map[string]record.View{}}
	for _, page := range pages {
		for _, block := range page.Get("Blocks").Items() {
			b.byID[block.Get("Id").String()] = block
		}
	}
	kinds := map[string]bool{}
	for _, page := range pages {
		for _, block := range page.Get("Blocks").Items() {
			kind := block.Get("BlockType").String()
			kinds[kind] = true
			switch {
			case kind == "QUERY":
				b.query(block, root)
			case kind == "KEY_VALUE_SET" && lists(block.Get("EntityTypes"), "KEY"):
				b.formField(block, root)
			}
		}
	}
	if kinds["TABLE"] || kinds["LINE"] && !kinds["QUERY"] && !kinds["KEY_VALUE_SET"] {
		r.Notes.Add(blocksIgnored, "")
	}
}

const blocksIgnored reading.Topic = "Of Textract's blocks, only queries and forms are read. Tables and lines of text name no fields, and were left out."

type blockReader struct {
	*reader
	byID map[string]record.View
}

// related returns the blocks that one refers to in a way, such as CHILD.
func (b *blockReader) related(block record.View, way string) []record.View {
	var found []record.View
	for _, relationship := range block.Get("Relationships").Items() {
		if relationship.Get("Type").String() != way {
			continue
		}
		for _, id := range relationship.Get("Ids").Items() {
			other, present := b.byID[id.String()]
			if !present {
				b.fail("the response is incomplete: it refers to blocks that it lacks; save all pages in one list")
			}
			if !b.afford(len(other.Node) / 16) { // most of a block is its geometry, which is not read
				return nil
			}
			found = append(found, other)
		}
	}
	return found
}

func (b *blockReader) query(block record.View, root *record.Slot) {
	name := cmp.Or(block.Get("Query", "Alias").String(), caption(block.Get("Query", "Text").String()))
	if name == "" {
		return
	}
	field := root.Member(name)
	for _, answer := range b.related(block, "ANSWER") {
		b.addOnce(field, answer.Get("Text").Scalar(), percentOf(answer.Get("Confidence")))
	}
}

func (b *blockReader) formField(key record.View, root *record.Slot) {
	name := caption(string(b.content(key).Text))
	if name == "" {
		return
	}
	field := root.Member(name)
	for _, v := range b.related(key, "VALUE") {
		b.addOnce(field, b.content(v), percentOf(v.Get("Confidence")))
	}
}

// content returns the words in a block. If it has only a tick box, it returns whether that is ticked.
func (b *blockReader) content(block record.View) record.Scalar {
	var words []string
	var box record.Scalar
	for _, child := range b.related(block, "CHILD") {
		word := child.Get("Text").String()
		switch {
		case child.Get("BlockType").String() == "SELECTION_ELEMENT":
			box = record.BoolScalar(child.Get("SelectionStatus").String() == "SELECTED")
		case word != "" && b.afford(len(word)):
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		return box
	}
	return record.TextScalar(strings.Join(words, " "))
}
