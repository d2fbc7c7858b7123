#include "engine/cook/queue.h"

// A solver's frames cannot overlap, so they go before other work that is due at about the same time.
static const double SOLVER_HEAD_START_FRAMES = 8;

// Among equals the latest goes first, which finishes one branch before starting another and so holds fewer values.
static bool goes_before(const Ready *a, const Ready *b)
{
    return a->urgency != b->urgency ? a->urgency > b->urgency : a->ticket > b->ticket;
}

void queue_add(Task *task, Stage stage)
{
    Session *session = task->node->run->session;
    Ready added = {task, (task->node->node->type->step ? SOLVER_HEAD_START_FRAMES : 0) - task->due, session->tickets++};
    task->stage = stage;
    LIST_PUSH(session->arena, &session->ready, added);
    Ready *heap = session->ready.items;
    size_t slot = session->ready.count - 1;
    for (; slot && goes_before(&added, &heap[(slot - 1) / 2]); slot = (slot - 1) / 2)
        heap[slot] = heap[(slot - 1) / 2];
    heap[slot] = added;
}

Task *queue_take(Session *session)
{
    if (!session->ready.count)
        return NULL;
    Ready *heap = session->ready.items;
    Task *taken = heap[0].task;
    size_t count = --session->ready.count, slot = 0;
    for (size_t child; (child = 2 * slot + 1) < count; slot = child) {
        child += child + 1 < count && goes_before(&heap[child + 1], &heap[child]);
        if (!goes_before(&heap[child], &heap[count]))
            break;
        heap[slot] = heap[child];
    }
    heap[slot] = heap[count];
    return taken;
}

double queue_horizon(const Session *session)
{
    return session->ready.count ? -session->ready.items[0].urgency : INFINITY;
}
