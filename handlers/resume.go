package handlers

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/internal/paths"
)

// keptForm is a post that came after its session had ended.
type keptForm struct {
	Path   string
	Fields url.Values
	// Sent is the name of the post by which the form was answered, before the session ended or since.
	Sent string
}

func (c *Call) keep(user int64, id string, form keptForm) error {
	content, _ := json.Marshal(form) // its types always encode
	return c.App.FormMemory(user, "kept "+id).Put(c.ctx(), content)
}

// kept returns nil if the caller has no such form.
func (c *Call) kept(id string) (form *keptForm, err error) {
	content, err := c.App.FormMemory(c.User.ID, "kept "+id).Get(c.ctx())
	if content != nil {
		err = json.Unmarshal(content, &form)
	}
	return form, err
}

// noteSent tells the kept forms that a post came from, one for each session that ended under it, where its answer is.
func (c *Call) noteSent(name string) error {
	for id := c.r.PostForm.Get(forms.KeptField); id != ""; {
		form, err := c.kept(id)
		if form == nil || err != nil || form.Path != c.r.URL.EscapedPath() { // a page may have other forms
			return err
		}
		form.Sent = name
		if err := c.keep(c.User.ID, id, *form); err != nil {
			return err
		}
		id = form.Fields.Get(forms.KeptField)
	}
	return nil
}

// TurnAway answers a post that was read although its sender was refused. The reason may be the same post's first
// sending, as when that removed the cluster or changed the password. If the session has ended, the form is kept.
func (c *Call) TurnAway(refusal error) error {
	user, ok := c.Tickets.Holder(c.ticket(), time.Now())
	if !ok || c.inBackground() || c.User.ID != 0 && c.User.ID != user {
		return refusal
	}
	name, err := c.postName()
	if err != nil {
		return err
	}
	first, err := c.answerTo(user, name)
	if err != nil {
		return err
	}
	// A page is only for those who are admitted, since it may show a secret.
	if first != nil && first.Page == nil {
		return c.repeat(*first)
	}
	if !errors.Is(refusal, account.ErrNoSession) {
		return refusal
	}

	kept, id := keptForm{Path: c.r.URL.EscapedPath(), Fields: maps.Clone(c.r.PostForm)}, rand.Text()
	maps.DeleteFunc(kept.Fields, func(field string, _ []string) bool { return strings.Contains(field, "password") || field == "secret" })
	if first != nil {
		kept.Sent = name
	}
	if err := c.keep(user, id, kept); err != nil {
		return err
	}
	return c.signInToResume(id)
}

// TurnAwayUnread is TurnAway for a post that is too large to read for a stranger. The page after the sign-in says so.
func (c *Call) TurnAwayUnread(refusal error) error {
	if !errors.Is(refusal, account.ErrNoSession) || c.inBackground() {
		return refusal
	}
	return c.signInToResume("none")
}

func (c *Call) signInToResume(id string) error {
	return c.redirect(paths.With(paths.Login, "next", paths.KeptForms+"/"+id))
}

// answeredPage is the context key of the answer that Resumed shows in place of a form.
type answeredPage struct{}

// Resume shows a kept form to the user who filled it in or, if it has been sent, its result. pages has a handler
// for the address of each post, which shows its form and saves nothing.
func Resume(pages http.Handler) Func {
	return func(c *Call) error {
		kept, err := c.kept(c.param("id"))
		if err != nil {
			return err
		}
		if kept == nil {
			return domain.Refuse(domain.ErrNotFound, "The form was not saved when your session ended, and Allot does not have what was typed: "+
				"it was too large, too long ago, or another user's. Your browser's Back button may still lead to it.")
		}
		ctx := context.WithValue(c.r.Context(), chi.RouteCtxKey, nil) // to be routed anew
		if kept.Sent != "" {
			switch first, err := c.answerTo(c.User.ID, kept.Sent); {
			case err != nil:
				return err
			case first == nil:
				return domain.Refuse(domain.ErrNotFound, "You have sent that form already, and Allot no longer has its answer.")
			case first.Page != nil: // it may show a secret, so the post's own route has to admit the caller
				ctx = context.WithValue(ctx, answeredPage{}, first.Page)
			case c.inBackground(): // a live region's refresh must not replace the message of the post itself
				return c.redirect(first.Location)
			default:
				return c.done(first.Location, "You have sent that form already. "+first.Flash)
			}
		}
		kept.Fields.Set(forms.KeptField, c.param("id"))
		post := c.r.Clone(ctx)
		post.Method, post.Form, post.PostForm = http.MethodPost, kept.Fields, kept.Fields
		if post.URL, err = url.ParseRequestURI(kept.Path); err != nil {
			return err
		}
		pages.ServeHTTP(c.w, post)
		return nil
	}
}

// Resumed makes a handler that shows a form say why it does.
func Resumed(show Func) Func {
	return func(c *Call) error {
		if page, ok := c.r.Context().Value(answeredPage{}).([]byte); ok {
			c.send(http.StatusOK, page)
			return nil
		}
		c.notice = "Your session had ended, so nothing was saved. Here is the form again, without any password or file. Check it, and send it once more."
		return show(c)
	}
}

// AsPreview makes a handler that reads the field "action" show its form, and save nothing.
func AsPreview(handle Func) Func {
	return func(c *Call) error {
		action := c.action()
		if !forms.EditsRows(action) {
			action = forms.ActionPreview
		}
		c.r.PostForm.Set("action", action)
		return handle(c)
	}
}
