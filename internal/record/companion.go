package record

// Companion finds the parts of a value that has roughly the shape of another, as confidences have that of their
// values. It takes linear time for all of them, in whatever order the keys stand.
type Companion struct {
	whole View
	next  Cursor
	byKey map[string]Node // once the keys have come out of order
}

// Companion returns one for the members or items of v.
func (v View) Companion() Companion { return Companion{whole: v, next: v.Children()} }

// Member returns the member with this key. A scalar stands for all members.
func (c *Companion) Member(key []byte) View {
	if !c.whole.Is(Object) {
		return c.scalar()
	}
	if c.byKey == nil && len(c.next) > 0 {
		index, member, rest := c.next.Member()
		if string(c.whole.Key(index)) == string(key) {
			c.next = rest
			return c.whole.With(member)
		}
	}
	if c.byKey == nil {
		c.byKey = map[string]Node{}
		for name, member := range c.whole.Members() {
			c.byKey[string(name)] = member.Node
		}
	}
	return c.whole.With(c.byKey[string(key)])
}

// NextItem returns the items one by one. A scalar stands for all items.
func (c *Companion) NextItem() View {
	if !c.whole.Is(Array) || len(c.next) == 0 {
		return c.scalar()
	}
	item, rest := c.next.Item()
	c.next = rest
	return c.whole.With(item)
}

func (c *Companion) scalar() View {
	if c.whole.Text() == nil {
		return View{}
	}
	return c.whole
}
