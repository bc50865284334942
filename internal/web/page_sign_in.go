package web

import "net/http"

type signInPage struct {
	*view
	Next, Problem string
}

// SignIn answers with the page that asks for a token, and posts it to /login. problem may be empty.
func SignIn(w http.ResponseWriter, r *http.Request, problem string) {
	next := r.URL.RequestURI()
	if r.Method == http.MethodPost {
		next = r.PostFormValue("next")
	}
	render(w, r, http.StatusUnauthorized, "sign-in", signInPage{&view{}, next, problem})
}
