// Package wire holds the JSON that the API takes and gives. It has no
// behaviour, and imports neither the server nor the database, so that a client can use it.
package wire

// List is a page of a list.
type List[T any] struct {
	Items      []T     `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Send as cursor for the next page. Null on the last."`
}

// PageQuery asks for a page of a list.
type PageQuery struct {
	Limit  *int32 `json:"limit" doc:"The most items on the page, from 1 to 500. Default 50."`
	Cursor string `json:"cursor" doc:"The next_cursor of the page before."`
}

// Token is a new token, shown this once.
type Token struct {
	Token string `json:"token"`
}
