package app

import (
	"github.com/fieldscore/fieldscore/internal/config"
	"github.com/fieldscore/fieldscore/internal/connect"
)

// These have moved to the packages config and connect.
type (
	Config       = config.Server
	Limits       = config.Limits
	ClientConfig = connect.Options
	Connection   = connect.Connection
)

// DefaultListen has moved to the package config.
const DefaultListen = config.DefaultListen

// Connect has moved to the package connect.
var Connect = connect.Open
