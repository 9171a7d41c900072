project:
  type: website
  resources: [katex]

format:
  html:
    theme: [cosmo, site.scss]
    toc: true
    toc-depth: 2
    html-math-method: {method: katex, url: /katex/}
    tbl-colwidths: false
    grid: {body-width: 900px, margin-width: 200px}

filters: [readme.lua]
metadata-files: [nbdev.yml]

website:
  page-navigation: true
  navbar:
    background: primary
    search: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - section: "Tutorials"
        contents:
          - tutorials/first_evaluation.ipynb
          - tutorials/changepoint_paper.ipynb
          - tutorials/ncad_paper.ipynb
          - tutorials/choosing_a_metric.ipynb
          - tutorials/comparing_detectors.ipynb
          - tutorials/alerts.ipynb
          - tutorials/own_metric.ipynb
      - section: "Look-up"
        contents:
          - catalogue.ipynb
          - conventions.md
          - cli/index.ipynb
          - coming_from.ipynb
          - api.ipynb
          - performance.md
          - contributing.md
      - section: "Evaluations and reports"
        contents:
          - evaluation/anomalies.ipynb
          - evaluation/changepoints.ipynb
          - report/report.ipynb
          - report/comparison.ipynb
          - report/result.ipynb
          - stats/shifts.ipynb
          - stats/jackknife.ipynb
          - stats/signed_rank.ipynb
          - stats/friedman.ipynb
          - evaluation/demo.ipynb
      - section: "Change point metrics"
        contents:
          - changepoint/margin_f1.ipynb
          - changepoint/matching.ipynb
          - changepoint/covering.ipynb
          - changepoint/distances.ipynb
          - changepoint/rand.ipynb
          - changepoint/agreement.ipynb
          - changepoint/conversions.ipynb
          - changepoint/batches.ipynb
      - section: "Anomaly metrics"
        contents:
          - anomaly/index.ipynb
          - anomaly/point_f1.ipynb
          - anomaly/point_adjusted_f1.ipynb
          - anomaly/segment_f1.ipynb
          - anomaly/thresholds.ipynb
          - anomaly/adjustment.ipynb
          - anomaly/pa_k_area.ipynb
          - anomaly/composite_f1.ipynb
          - anomaly/event_f1.ipynb
          - anomaly/range_f1.ipynb
          - anomaly/affiliation_f1.ipynb
          - anomaly/etapr_f1.ipynb
          - anomaly/delay.ipynb
          - anomaly/nab.ipynb
          - anomaly/average_precision.ipynb
          - anomaly/roc_auc.ipynb
          - anomaly/vus.ipynb
          - anomaly/pate.ipynb
          - anomaly/ucr.ipynb
      - section: "Alerts and incidents"
        contents:
          - incidents/scoring.ipynb
          - incidents/budget.ipynb
          - incidents/result.ipynb
          - incidents/paired.ipynb
      - section: "Benchmarks"
        contents:
          - protocols/tcpd.ipynb
          - protocols/tsb_ad.ipynb
          - protocols/leaderboards.ipynb
      - section: "NCAD"
        contents:
          - ncad/index.ipynb
          - ncad/windowing.ipynb
          - ncad/augment.ipynb
          - ncad/settings.ipynb
          - ncad/batches.ipynb
          - ncad/protocol.ipynb
          - ncad/encoder.ipynb
          - ncad/detector.ipynb
      - section: "Data sets"
        contents:
          - datasets/index.ipynb
          - datasets/synthetic.ipynb
          - datasets/changepoints.ipynb
          - datasets/anomalies.ipynb
          - datasets/telemetry.ipynb
          - datasets/restricted.ipynb
          - datasets/downloads.ipynb
          - datasets/collection.ipynb
      - section: "Files"
        contents:
          - io/tables.ipynb
          - io/text.ipynb
          - io/columns.ipynb
          - io/times.ipynb
          - io/time_columns.ipynb
          - io/intervals.ipynb
          - io/interval_labels.ipynb
          - io/align.ipynb
      - section: "Plots"
        contents:
          - plots/index.ipynb
          - plots/margins.ipynb
          - plots/steps.ipynb
          - plots/curves.ipynb
          - plots/ranks.ipynb
          - plots/clock.ipynb
          - plots/style.ipynb
      - section: "Inside: the core"
        contents:
          - core/checks.ipynb
          - core/results.ipynb
          - core/contract.ipynb
          - core/changepoints.ipynb
          - core/timeline.ipynb
          - core/matching.ipynb
          - core/stretches.ipynb
          - core/segments.ipynb
          - core/scores.ipynb
          - core/samples.ipynb
          - anomaly/counting.ipynb
          - anomaly/neighbours.ipynb
      - section: "Inside: evaluating"
        contents:
          - evaluation/shapes.ipynb
          - evaluation/runs.ipynb
          - evaluation/procedures.ipynb
          - evaluation/plan.ipynb
          - evaluation/trials.ipynb
          - evaluation/study.ipynb
          - evaluation/findings.ipynb
          - evaluation/workers.ipynb
          - incidents/streams.ipynb
          - incidents/alerts.ipynb
          - incidents/scene.ipynb
          - protocols/tcpd_runs.ipynb
      - section: "Inside: in and out"
        contents:
          - io/files.ipynb
          - io/cells.ipynb
          - io/inputs.ipynb
          - report/page.ipynb
          - report/html.ipynb
          - cli/commands.ipynb
