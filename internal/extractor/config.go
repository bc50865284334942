// Package extractor calls the models that turn documents into predictions.
package extractor

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// The kinds of extractor.
const (
	// KindHTTP posts the document and the definition, and takes a prediction record back.
	KindHTTP = "http"
	// KindOpenAI calls a chat completions endpoint in OpenAI's format.
	KindOpenAI = "openai"
)

// Config is one extractor in the server's config file. Zero values take the defaults.
type Config struct {
	Name string `yaml:"name" json:"name,omitempty"`
	Kind string `yaml:"kind" json:"kind,omitempty"`
	// URL is the endpoint. For KindOpenAI the base URL will do, with or without /chat/completions.
	URL string `yaml:"url" json:"url,omitempty"`
	// Model serves definitions that name none.
	Model string `yaml:"model" json:"model,omitempty"`
	// KeyEnv names the environment variable that holds the key.
	KeyEnv string `yaml:"keyEnv" json:"keyEnv,omitempty"`
	// KeyHeader names a header to carry the bare key, in place of "Authorization: Bearer".
	KeyHeader string `yaml:"keyHeader" json:"keyHeader,omitempty"`
	// Concurrency bounds the documents in flight, over all runs together.
	Concurrency int `yaml:"concurrency" json:"concurrency,omitempty"`
	// Timeout bounds one attempt.
	Timeout time.Duration `yaml:"timeout" json:"timeout,omitempty"`
	// Retries is the number of attempts after the first.
	Retries *int `yaml:"retries" json:"retries,omitempty"`
	// RetryDelay is the wait before the first retry. It doubles with each one.
	RetryDelay time.Duration `yaml:"retryDelay" json:"retryDelay,omitempty"`
	// MaxWait is how long a rate limit is waited out while no call gets an answer.
	MaxWait time.Duration `yaml:"maxWait" json:"maxWait,omitempty"`
	// MaxResponseBytes bounds one answer.
	MaxResponseBytes int64 `yaml:"maxResponseBytes" json:"maxResponseBytes,omitempty"`
	// ResponseFormat is how a chat endpoint is held to JSON: by a strict "schema", in plain "json" mode, or "none".
	ResponseFormat string `yaml:"responseFormat" json:"responseFormat,omitempty"`
	// PDF is how a chat endpoint is sent PDFs. If it is empty, each run finds out.
	PDF PDFForm `yaml:"pdf" json:"pdf,omitempty"`
	// AllowSettings adds to the settings that a definition may pass to a chat endpoint.
	AllowSettings []string `yaml:"allowSettings" json:"allowSettings,omitempty"`
}

const (
	defaultConcurrency      = 10
	maxConcurrency          = 1000
	defaultTimeout          = 2 * time.Minute
	defaultRetries          = 3
	defaultRetryDelay       = 500 * time.Millisecond
	defaultMaxWait          = 5 * time.Minute
	defaultMaxResponseBytes = 16 << 20
)

// Extractor calls one endpoint. It is safe for concurrent runs.
type Extractor struct {
	config   Config
	endpoint string
	key      string
	secrets  secrets
	client   *http.Client
	// slots bound the documents in hand, and throttle how many of them are being posted.
	slots    chan struct{}
	throttle *throttle
}

// New checks a configuration and reads its key. A missing key stops only the runs that need it, not the server.
func New(config Config) (*Extractor, error) {
	config.Kind = strings.ToLower(config.Kind)
	config.Concurrency = cmp.Or(config.Concurrency, defaultConcurrency)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.Retries = cmp.Or(config.Retries, new(defaultRetries))
	config.RetryDelay = cmp.Or(config.RetryDelay, defaultRetryDelay)
	config.MaxWait = cmp.Or(config.MaxWait, defaultMaxWait)
	config.MaxResponseBytes = cmp.Or(config.MaxResponseBytes, defaultMaxResponseBytes)
	if config.Kind == KindOpenAI {
		config.ResponseFormat = cmp.Or(strings.ToLower(config.ResponseFormat), formatSchema)
	}
	config.PDF = PDFForm(strings.ToLower(string(config.PDF)))
	if config.Name == "" {
		return nil, fault.New(fault.BadInput, "an extractor has no name")
	}
	if problem := config.problem(); problem != "" {
		return nil, fault.New(fault.BadInput, "extractor %q: %s", config.Name, problem)
	}
	// The parser's own error would quote the URL, which may hold a password.
	endpoint, err := url.Parse(config.URL)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, fault.New(fault.BadInput, "extractor %q: `url` must be a full http:// or https:// address", config.Name)
	}
	if config.Kind == KindOpenAI && !strings.HasSuffix(strings.TrimRight(endpoint.Path, "/"), chatPath) {
		endpoint = endpoint.JoinPath(chatPath)
	}
	key := strings.TrimSpace(os.Getenv(config.KeyEnv))
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = config.Concurrency
	return &Extractor{
		config:   config,
		endpoint: endpoint.String(),
		key:      key,
		secrets:  newSecrets(key, endpoint),
		client:   &http.Client{Transport: transport, CheckRedirect: sameOriginOnly},
		slots:    make(chan struct{}, config.Concurrency),
		throttle: newThrottle(config.Concurrency),
	}, nil
}

func (c Config) problem() string {
	switch {
	case c.Kind != KindHTTP && c.Kind != KindOpenAI:
		return "`kind` must be http or openai"
	case c.Kind == KindHTTP && (c.ResponseFormat != "" || c.PDF != ""):
		return "`responseFormat` and `pdf` are for the kind openai"
	case c.PDF != "" && !slices.Contains(pdfForms, c.PDF):
		return "`pdf` must be file, images or text"
	case !slices.Contains([]string{"", formatSchema, formatJSON, formatNone}, c.ResponseFormat):
		return "`responseFormat` must be schema, json or none"
	case strings.ContainsFunc(c.KeyEnv, notInVariableName):
		return "`keyEnv` must be the name of an environment variable, not the key itself"
	case c.KeyHeader != "" && c.KeyEnv == "":
		return "`keyHeader` needs `keyEnv`"
	case c.Concurrency < 1 || c.Concurrency > maxConcurrency:
		return "`concurrency` must be from 1 to 1000"
	case c.Timeout < time.Millisecond || c.RetryDelay < time.Millisecond || c.MaxWait < time.Millisecond:
		return "`timeout`, `retryDelay` and `maxWait` must be durations with a unit, such as 30s"
	case *c.Retries < 0 || c.MaxResponseBytes < 0:
		return "`retries` and `maxResponseBytes` cannot be negative"
	case slices.ContainsFunc(c.AllowSettings, isReserved):
		return "`allowSettings` cannot name " + strings.Join(reservedSettings, ", ")
	}
	return ""
}

func notInVariableName(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

// sameOriginOnly keeps the key and the documents at the address that the operator gave. It also declines the
// redirects that would turn the POST into a GET.
func sameOriginOnly(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	first := via[0].URL
	if next.Method != http.MethodPost || next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// Name is what API clients pick the extractor by.
func (e *Extractor) Name() string { return e.config.Name }

// Kind is KindHTTP or KindOpenAI.
func (e *Extractor) Kind() string { return e.config.Kind }

// Model is the model for definitions that name none. It may be empty.
func (e *Extractor) Model() string { return e.config.Model }

// Concurrency is the most documents that are in flight at once.
func (e *Extractor) Concurrency() int { return e.config.Concurrency }
