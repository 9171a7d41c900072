-- The README is one folder above the pages, and links to their sources.
function Link(link)
  if not FORMAT:match("html") and not link.target:match("^%a+:") then
    link.target = "nbs/" .. link.target
  end
  return link
end
