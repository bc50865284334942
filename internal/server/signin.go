package server

import (
	"cmp"
	"html/template"
	"net/http"
)

var signInTemplate = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Sign in · fieldscore</title>
<link rel="icon" href="data:,">
<form method="post" action="/login">
  <p role="alert">{{.Problem}}</p>
  <label>Token <input type="password" name="token" autofocus required></label>
  <input type="hidden" name="next" value="{{.Next}}">
  <button>Sign in</button>
</form>
`))

func signInPage(w http.ResponseWriter, r *http.Request, problem string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_ = signInTemplate.Execute(w, map[string]string{"Problem": problem, "Next": cmp.Or(r.PostFormValue("next"), r.URL.RequestURI())})
}
