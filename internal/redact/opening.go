package redact

import "github.com/unstick-k8s/unstick/model"

// Opening redacts and bounds a sentence that others will follow. Where it quotes something with no marked end,
// such as a probe's output, redacting the whole would take those others too, so it gives the fallback instead.
func Opening(sentence, fallback string, limit int) string {
	const following = ". More follows."
	sentence = model.Bound(model.Clean(Message(sentence)), limit) // once cut, a quote could not be recognised
	if Message(sentence+following) != sentence+following {
		return model.Bound(model.Clean(Message(fallback)), limit)
	}
	return sentence
}
