package report

import (
	"testing"

	"github.com/counsel/counsel/engine/history"
)

func TestChartKeepsEveryConsultAndEveryQuietSpan(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		first, unit, label string
		columns            int
	}{
		{"2026-03-30", "day", "25 Mar", 7},
		{"2026-03-01", "day", "1 Mar", 31},
		{"2026-01-01", "week", "29 Dec", 14},
		{"2025-01-31", "month", "Jan 2025", 15},
		{"2020-06-01", "year", "2020", 7},
	} {
		days := []history.Day{{Date: c.first, Consults: 1, Rejected: 1}, {Date: "2026-03-31", Consults: 3, Verdicts: history.Tally{Block: 2}}}
		chart := (&Page{Stats: &history.Stats{Days: days}}).Chart()
		total := 0
		for _, column := range chart.Columns {
			total += column.Total
		}
		if chart.Unit != c.unit || chart.Columns[0].Label != c.label || len(chart.Columns) != c.columns || total != 4 || chart.Top != 4 || chart.Last().Open() != 1 {
			t.Errorf("from %s: %+v", c.first, chart)
		}
	}
}
