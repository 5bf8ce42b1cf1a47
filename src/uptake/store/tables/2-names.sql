-- Plain names for four tables and for the kinds of job. Exports and synced records keep their own names.

ALTER TABLE standing RENAME TO anchor_check;
ALTER TABLE held RENAME TO held_delivery;
ALTER TABLE gain RENAME TO merge_gain;
ALTER TABLE ruling RENAME TO pair_decision;

UPDATE job SET kind = CASE kind
  WHEN 'read' THEN 'read_snapshot'
  WHEN 'track' THEN 'track_changes'
  WHEN 'peek' THEN 'preview_changes'
  WHEN 'recheck' THEN 'recheck_questions'
  WHEN 'verify' THEN 'check_anchors'
  WHEN 'grade' THEN 'grade_answer'
  WHEN 'judge' THEN 'grade_possible_answers'
  WHEN 'choose' THEN 'choose_question'
  WHEN 'deal' THEN 'offer_card'
  WHEN 'capture' THEN 'read_transcript'
  WHEN 'upkeep' THEN 'start_upkeep'
  WHEN 'pick_up' THEN 'read_earlier_transcripts'
  WHEN 'notice' THEN 'find_signals_by_model'
  WHEN 'extract' THEN 'extract_lessons'
  WHEN 'prepare' THEN 'write_cues'
  WHEN 'curate' THEN 'curate_lessons'
  WHEN 'reword' THEN 'reword_cards'
  ELSE kind
END;
