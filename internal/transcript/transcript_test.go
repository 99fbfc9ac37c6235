package transcript_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"docket/internal/fixture"
	"docket/internal/transcript"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	m.Run()
}

// However the bytes are cut into writes and saves, what is stored is the same, and holds no secret.
func TestWritesAndSavesMayFallAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const short, long = "s3cret", "s3cret-and-more"
		whole := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{short, long, "s3c", "-and", "é", "日本", "\x00", "plain\n"})).Draw(t, "parts"), "")
		output, stored := transcript.New(short, long, "1"), map[int64]string{}
		save := func() {
			update := output.Unsaved()
			for _, chunk := range update.Chunks {
				fixture.True(t, utf8.ValidString(chunk.Text), "each chunk is whole UTF-8")
				stored[chunk.Position] = chunk.Text
			}
			if rapid.Bool().Draw(t, "acknowledged") {
				output.Saved(update)
			}
		}
		for rest := whole; rest != ""; save() {
			n := rapid.IntRange(1, len(rest)).Draw(t, "write")
			fixture.Must(output.Write([]byte(rest[:n])))
			rest = rest[n:]
		}
		output.Close()
		save()

		var text string
		for _, position := range slices.Sorted(maps.Keys(stored)) {
			fixture.Equal(t, position, int64(len(text)))
			text += stored[position]
		}
		fixture.Equal(t, text, strings.NewReplacer(long, transcript.Mask, short, transcript.Mask, "\x00", "\uFFFD").Replace(whole))
	})
}

func TestMemoryIsBoundedWhenNothingIsSaved(t *testing.T) {
	output := transcript.New("xxxxxxxx")
	for range 400 {
		fixture.Must(output.Write(bytes.Repeat([]byte("x"), 32<<10)))
	}
	kept := 0
	for _, chunk := range output.Unsaved().Chunks {
		kept += len(chunk.Text)
	}
	fixture.True(t, kept > transcript.Half && kept <= 2*transcript.Half, "the start and the end are kept")
}

func TestASecretIsMaskedHoweverItIsEscaped(t *testing.T) {
	for _, echoed := range []string{`key"with/odd&`, `key\"with/odd&`, `key\"with\/odd&`, `key\"with/odd\u0026`, `key%22with%2Fodd%26`} {
		output := transcript.New(`key"with/odd&`)
		fixture.Must(output.Write([]byte("<" + echoed + ">")))
		fixture.Equal(t, output.Unsaved().Chunks[0].Text, "<[masked]>")
	}
}
