-- The README is one folder above the pages, and links to their sources.
function Link(link)
  if not FORMAT:match("html") and not link.target:match("^%a+:") then
    link.target = "nbs/" .. link.target
  end
  return link
end

-- Markdown has no fig-alt, so the text goes where Markdown expects it.
function Image(image)
  local text = image.attributes["fig-alt"]
  if text and not FORMAT:match("html") then
    return pandoc.Image(text, image.src)
  end
end
