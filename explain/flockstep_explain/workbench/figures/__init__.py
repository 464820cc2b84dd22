"""Reports as Plotly figures, for charts.js."""
