-- The files in local sources that were not read, and why.
select path, reason_code, reason
from source_files
where outcome = 'passed_over'
order by path
