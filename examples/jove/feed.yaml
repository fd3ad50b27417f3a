# A science video publisher's set-up. It spends money: see README.md beside this file.
budget:
  month_usd: 25
  run_usd: 10

transcripts:
  providers: [apify]

models:
  model: gpt-5.6-luna

lens:
  # Teaching, buying and funding are as much the audience as bench work is.
  voices:
    - name: young researcher
      weight: 1.0
      description: A PhD student or postdoc on lab life, learning techniques, failed experiments, their thesis and supervisor
    - name: PI/author
      weight: 1.0
      description: A professor who runs a research group, on experiments, methods, results, and writing and publishing papers
    - name: editor/reviewer
      weight: 0.7
      description: A journal editor or peer reviewer on manuscripts, peer review, reproducibility and research integrity
    - name: biopharma/R&D
      weight: 0.9
      description: A scientist in a biotech or drug company on drug discovery, assays, clinical trials and training staff
    - name: librarian/buyer
      weight: 0.9
      description: An academic librarian on journal subscriptions, licences, collection budgets, usage and open access
    - name: instructor
      weight: 0.9
      description: A teacher or lecturer on teaching science to students, course design, lab classes and assessment
    - name: grants
      weight: 0.6
      description: Writing grant proposals, research funding agencies, budgets, review panels and fellowships
    - name: competitor
      weight: 0.5
      description: Another publisher or platform presenting its science videos, virtual labs, protocols or courseware

vault:
  path: vault
  hub: JoVE

# To archive each round's summary, install the `pinecone` extra and name your index:
# archive:
#   index: research-memory
#   namespace: jove-rounds
