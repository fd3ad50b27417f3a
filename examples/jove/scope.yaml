# These handles were never checked against YouTube. `feed preflight scope.yaml` shows what each really publishes.
name: jove-round-1
sanity_query: how do researchers learn a new lab technique
batches:
  - name: research
    channels:
      - name: iBiology
        ref: "@scicommlab"
        mode: channel
        expect: talks on biology research, lab techniques and science careers
        voice: PI/author
        top_n: 100
        priority: 1
      - name: Addgene
        ref: "@addgene"
        mode: channel
        expect: molecular biology lab protocols, plasmids and CRISPR
        voice: young researcher
        top_n: 50
  - name: teaching, buying and funding
    channels:
      - name: HHMI BioInteractive
        ref: "@biointeractive"
        mode: channel
        expect: biology teaching videos for the classroom
        voice: instructor
        top_n: 50
      - name: Charleston Conference
        ref: "@CharlestonConference"
        mode: channel
        expect: academic libraries, collections, publishers and open access
        voice: librarian/buyer
        top_n: 50
      - name: NIH Grants
        ref: "@nihgrants"
        mode: channel
        expect: applying for research grants, funding policy and peer review
        voice: grants
        top_n: 50
  - name: competitors
    channels:
      - name: Labster
        ref: "@labster"
        mode: channel
        expect: virtual lab simulations for science education
        voice: competitor
        top_n: 25
